intents:
  Light: ["turn {state} [the] {room} light", lights on, "turn {state} [the] {name}"]
  Go: ["go to the {area}", "go {floor}"]
lists: {state: [on, off], room: [kitchen, hall], name: [fan], area: [garden], floor: [upstairs]}
tests:
  - {say: turn on the kitchen light, intent: Light}
  - {say: turn off the fan, intent: Light}
  # This one fails, as the manual shows.
  - {say: turn on the hall light, intent: Light, slots: {state: off, room: hall}}
  - {say: turn on the oven, intent: null}
