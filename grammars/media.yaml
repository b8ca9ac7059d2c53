# yaml-language-server: $schema=grammar.schema.json
# Music playback. Replace the lists `playlist`, `genre` and `player` with your own.
# Free text always follows words such as "the song", so that "play fair" in conversation starts nothing.
language: en

intents:
  PlaySong:
    - play the (song|track) {song} [<on_player>]
  PlayAlbum:
    - play the album {album} [<on_player>]
  PlayArtist:
    - play ([some] music|[some] songs|something) by {artist} [<on_player>]
  PlayGenre:
    - (play|put on) [some] {genre} [music] [<on_player>]
  PlayPlaylist:
    - (play|put on) (my|the) {playlist} playlist [<on_player>]
  Pause:
    - (pause|stop) <music> [<on_player>]
  Resume:
    - (resume|continue|unpause) <music> [<on_player>]
    - play [the|some] music [<on_player>]
  NextTrack:
    - "[play [the]] next <track>"
    - skip (this|the) <track>
  PreviousTrack:
    - "[(play|go back to) the] previous <track>"
  Seek:
    - (skip|jump|go) {direction} {duration}
  SetVolume:
    - (set|turn|change) the volume to {volume} [percent] [<on_player>]
  ChangeVolume:
    - turn ({change};the (volume|music)) [<on_player>]
    - volume {change}
  Mute:
    - mute the (music|sound|{player})
  Unmute:
    - unmute the (music|sound|{player})
  SetShuffle:
    - turn ({state};shuffle)
  SetRepeat:
    - turn ({state};repeat)
  GetTrack:
    - what <track> is (this|playing)
    - (what's|what is) playing

expansion_rules:
  music: ([the] (music|playback)|(the|this) <track>)
  track: (song|track)
  on_player: on the {player}

lists:
  song: {wildcard: true}
  album: {wildcard: true}
  artist: {wildcard: true}
  duration: {duration: true}
  volume: {range: {from: 0, to: 100}}
  genre: [blues, classical, country, electronic, folk, hip hop, jazz, metal, pop, reggae, rock, soul]
  playlist: [morning, dinner, party, workout, focus]
  player:
    - speaker
    - kitchen speaker
    - bedroom speaker
    - stereo
    - {in: (TV|television), out: TV}
  direction:
    - {in: "(forward[s]|ahead)", out: forward}
    - {in: "back[ward[s]]", out: back}
  change: [up, down]
  state: [on, off]

skip_words: [please, can you, could you, would you, thanks, thank you]

tests:
  - {say: play the song Stand by Me, intent: PlaySong, slots: {song: Stand by Me}}
  - {say: play the album Abbey Road on the stereo, intent: PlayAlbum, slots: {album: Abbey Road, player: stereo}}
  - {say: play something by Nina Simone please, intent: PlayArtist, slots: {artist: Nina Simone}}
  - {say: put on some jazz, intent: PlayGenre, slots: {genre: jazz}}
  - {say: play my workout playlist, intent: PlayPlaylist, slots: {playlist: workout}}
  - {say: pause the music, intent: Pause, slots: {}}
  - {say: resume playback on the television, intent: Resume, slots: {player: TV}}
  - {say: play the next song, intent: NextTrack, slots: {}}
  - {say: previous track, intent: PreviousTrack, slots: {}}
  - {say: skip back thirty seconds, intent: Seek, slots: {direction: back, duration: 30}}
  - {say: set the volume to 40%, intent: SetVolume, slots: {volume: 40}}
  - {say: turn the music down, intent: ChangeVolume, slots: {change: down}}
  - {say: mute the TV, intent: Mute, slots: {player: TV}}
  - {say: unmute the sound, intent: Unmute, slots: {}}
  - {say: turn shuffle on, intent: SetShuffle, slots: {state: on}}
  - {say: turn off repeat, intent: SetRepeat, slots: {state: off}}
  - {say: what song is this, intent: GetTrack, slots: {}}
  - {say: play the song, intent: null}
  - {say: play fair, intent: null}
  - {say: stop, intent: null}
