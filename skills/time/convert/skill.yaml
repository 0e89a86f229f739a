name: time_convert
description: Shows what time it is, or will be, in other time zones.
tags: [time]
timezone_aware: true
triggers:
  - type: slash_command
    command: /time
    description: Show the time in another zone
    params: [zone]
