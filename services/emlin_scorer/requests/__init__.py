"""The Patterns Game's bus requests, which the gateway hosts. They are the venue of `bus` arenas."""
