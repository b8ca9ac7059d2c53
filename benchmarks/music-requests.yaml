# For the playlist and music requests of the Snips benchmark.
intents:
  AddToPlaylist:
    - (add|put) (<this> [by {artist}]|{title}) <to> [my|the] {playlist} playlist
    - (add|put) (<this> [by {artist}]|{title}) <to> [my|the] playlist [called|named] {playlist}
    - (add|put) <this> <to> [my|the] {playlist}
  PlayMusic:
    - <play> [some|a|an] (music|song[s]|track[s]|album|something|anything) (by|from) {artist} [<on>]
    - <play> {title} by {artist} <on>
    - <play> {title} [<on>]
    - <play> (my|the) {playlist} playlist
expansion_rules:
  this: (this|the|a|an|another|the current) (song|track|tune|album|artist)
  to: (to|onto|into|on|in)
  play: (play [me]|put on|(i want|i'd like) to (hear|listen to)|let me hear)
  on: (on|off|using) {service}
lists:
  artist: {wildcard: true}
  title: {wildcard: true}
  playlist: {wildcard: true}
  service: [Spotify, iTunes, YouTube, Pandora, Deezer, Vimeo, Netflix, Slacker, Google Music]
skip_words: [please, can you]
