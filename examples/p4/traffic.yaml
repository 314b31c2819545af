cache_miss: 2%
frame_bytes: 256
branches:
  Parse.start: {ipv4: 0.98}
  hdr.ipv4.isValid(): 0.98
  hdr.ipv4.ttl > 1: 0.999
  Route.routes: {forward: 0.99, miss: 0.01}
