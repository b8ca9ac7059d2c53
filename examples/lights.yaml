intents:
  SetLight:
    - turn {state} [the] {room} light[s]
lists:
  state: [on, off]
  room: [kitchen, hall]
