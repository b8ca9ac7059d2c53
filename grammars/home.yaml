# yaml-language-server: $schema=grammar.schema.json
# Lights, devices, blinds, locks and heating. Replace the lists `room`, `name` and `scene` with those of your home.
language: en

intents:
  SetLight:
    - <turn> {state} [the] {room} <light>
    - <turn> [the] {room} <light> {state}
    - <turn> {state} [the] <light> [<in_room>]
    - <turn> [the] <light> ({state};[<in_room>])
  SetAllLights:
    - <turn> ({state};(all [[of] the] lights|every light))
  SetBrightness:
    - (set|dim|brighten) <lights> to {brightness} percent
    - set [the] [{room}] brightness to {brightness} percent
  DimLight:
    - dim <lights>
    - make <lights> (dimmer|darker)
  BrightenLight:
    - brighten <lights>
    - make <lights> brighter
  SetColor:
    - (set|change) <lights> to {color}
    - (make|turn) <lights> {color}
  SetDevice:
    - <turn> {state} [the] {name} [<in_room>]
    - <turn> [the] {name} ({state};[<in_room>])
    - <turn> ({state};[the] {room} {name})
  GetDeviceState:
    - is the [{room}] {name} {state}
  SetCover:
    - "{motion} the [{room}] {cover}"
    - "{motion} the {cover} <in_room>"
  SetLock:
    - "{action} the {door}"
  SetTemperature:
    - set the [{room}] <heating> to {temperature} [degrees]
    - set the <heating> (<in_room>;to {temperature} [degrees])
  GetTemperature:
    - (what's|what is) the temperature (inside|in here|<in_room>)
    - how (warm|cold|hot) is it (inside|in here|<in_room>)
  ActivateScene:
    - (activate|start|switch to) [the] {scene} (scene|mode)

expansion_rules:
  turn: (turn|switch)
  light: light[s]
  lights: (the <light> [<in_room>]|[the] {room} <light>)
  in_room: in the {room}
  heating: (temperature|thermostat|heating)

lists:
  state: [on, off]
  room:
    - kitchen
    - living room
    - dining room
    - bedroom
    - bathroom
    - hall
    - hallway
    - office
    - garage
    - basement
    - porch
    - garden
  name:
    - lamp
    - desk lamp
    - floor lamp
    - fan
    - heater
    - air conditioner
    - coffee maker
    - kettle
    - radio
    - {in: (TV|television), out: TV}
  color: [white, warm white, red, orange, yellow, green, blue, purple, pink]
  motion:
    - open
    - {in: (close|shut), out: close}
  cover:
    - {in: "blind[s]", out: blinds}
    - {in: "curtain[s]", out: curtains}
    - {in: "shutter[s]", out: shutters}
    - {in: "garage [door]", out: garage door}
  action: [lock, unlock]
  door: [front door, back door, side door]
  scene: [movie, dinner, reading, party, night]
  brightness: {range: {from: 0, to: 100}}
  temperature: {range: {from: 5, to: 90, fractions: halves}}

skip_words: [please, can you, could you, would you, thanks, thank you]

tests:
  - {say: turn on the kitchen light, intent: SetLight, slots: {state: on, room: kitchen}}
  - {say: could you switch the lights off in the living room please, intent: SetLight, slots: {state: off, room: living room}}
  - {say: turn all the lights off, intent: SetAllLights, slots: {state: off}}
  - {say: dim the bedroom lights to 30%, intent: SetBrightness, slots: {room: bedroom, brightness: 30}}
  - {say: dim the lights, intent: DimLight, slots: {}}
  - {say: make the office light brighter, intent: BrightenLight, slots: {room: office}}
  - {say: make the hall light warm white, intent: SetColor, slots: {room: hall, color: warm white}}
  - {say: turn on the lamp, intent: SetDevice, slots: {state: on, name: lamp}}
  - {say: switch the television off, intent: SetDevice, slots: {state: off, name: TV}}
  - {say: is the bedroom fan on, intent: GetDeviceState, slots: {room: bedroom, name: fan, state: on}}
  - {say: shut the garage, intent: SetCover, slots: {motion: close, cover: garage door}}
  - {say: lock the front door, intent: SetLock, slots: {action: lock, door: front door}}
  - {say: set the thermostat to twenty and a half degrees, intent: SetTemperature, slots: {temperature: 20.5}}
  - {say: how warm is it in the office, intent: GetTemperature, slots: {room: office}}
  - {say: switch to movie mode, intent: ActivateScene, slots: {scene: movie}}
  - {say: turn on the oven light, intent: null}
  - {say: do not open the garage, intent: null}
  - {say: block the front door, intent: null}
  - {say: how tall is a giraffe, intent: null}
