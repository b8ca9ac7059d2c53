intents:
  Spell: ["{letter}+"]
  Number: ["{digit}+"]
  Correct: ["(rubout|erase) {letter}+ {digit}+", "{letter}+ {digit}+", "enter {digit}+"]
lists:
  letter: [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z]
  digit: [zero, oh, one, two, three, four, five, six, seven, eight, nine]
