intents:
  On: [turn on <ligth>]
expansion_rules: {light: the light}
