# yaml-language-server: $schema=grammar.schema.json
# Timers, alarms and reminders. A `duration` is in seconds, and a `time` is "HH:MM".
language: en

intents:
  StartTimer:
    - <start> [a|an|the] [{label}] timer for {duration}
    - <start> [a|an] {duration} [{label}] timer
    - count down {duration}
  CancelTimer:
    - <cancel> <timer>
  CancelAllTimers:
    - <cancel> all [[of] (the|my)] timers
  PauseTimer:
    - pause <timer>
  ResumeTimer:
    - (resume|continue) <timer>
  ExtendTimer:
    - add {duration} to <timer>
    - extend <timer> by {duration}
  ShortenTimer:
    - take {duration} off <timer>
    - shorten <timer> by {duration}
  GetTimeLeft:
    - how (long|much time) is left on <timer>
    - check <timer>
  SetAlarm:
    - set [an|the|my] alarm (for {time};[[on|for] {day}])
    - wake me [up] (at {time};[[on] {day}])
  CancelAlarm:
    - (<cancel>|turn off) (the|my) [{time}] alarm
  SnoozeAlarm:
    - snooze (the|my) alarm [for {duration}]
    - snooze for {duration}
  SetReminder:
    - remind me to {task} (in {duration}|at {time})
    - remind me (in {duration}|at {time}) to {task}

expansion_rules:
  start: (set|start)
  cancel: (cancel|stop|delete)
  timer: "[the|my] [{label}] timer"

lists:
  duration: {duration: true}
  time: {time: true}
  task: {wildcard: true}
  label: [pasta, rice, egg, tea, pizza, oven, laundry, workout]
  day: [today, tomorrow, Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]

skip_words: [please, can you, could you, would you, thanks, thank you]

tests:
  - {say: set a timer for half an hour, intent: StartTimer, slots: {duration: 1800}}
  - {say: start a 10-minute pasta timer, intent: StartTimer, slots: {duration: 600, label: pasta}}
  - {say: cancel the tea timer, intent: CancelTimer, slots: {label: tea}}
  - {say: stop all of my timers, intent: CancelAllTimers, slots: {}}
  - {say: pause the timer, intent: PauseTimer, slots: {}}
  - {say: resume my laundry timer, intent: ResumeTimer, slots: {label: laundry}}
  - {say: add a minute and thirty seconds to the timer, intent: ExtendTimer, slots: {duration: 90}}
  - {say: take two minutes off the rice timer, intent: ShortenTimer, slots: {duration: 120, label: rice}}
  - {say: how long is left on the oven timer, intent: GetTimeLeft, slots: {label: oven}}
  - {say: wake me up at quarter to seven tomorrow, intent: SetAlarm, slots: {time: "06:45", day: tomorrow}}
  - {say: "set an alarm for 7:05 pm", intent: SetAlarm, slots: {time: "19:05"}}
  - {say: cancel my six thirty alarm, intent: CancelAlarm, slots: {time: "06:30"}}
  - {say: snooze for five minutes, intent: SnoozeAlarm, slots: {duration: 300}}
  - {say: remind me to call Ann at noon, intent: SetReminder, slots: {task: call Ann, time: "12:00"}}
  - {say: set a timer, intent: null}
  - {say: don't cancel the timer, intent: null}
  - {say: it took half an hour, intent: null}
