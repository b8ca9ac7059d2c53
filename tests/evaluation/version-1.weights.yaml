version: 1
doubt: 1.0
blank: 1.5
contradiction: 6.5
skip: 12.0
ngram: 0.5
spelling: 1.0
choice: 0.4
backoff: 7.25
first_backoff: 5.5
comeback: 3.0
free_text: 1.0
lead: 1.5
accepted: {slope: 0.6, bias: -0.9}
rejected: {slope: 0.28, bias: 1.0}
backoff_after:
- {shift: 0.8, intent: SetLight, word: '{room}'}
words:
- {shift: -1.5, rule: state, word: 'on'}
