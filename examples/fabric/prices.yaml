# Round figures for illustration, in dollars. Put your own quotes here.
router: 0            # Each router, besides its ports
port: 350            # Each router port in use
endpoint_cable: 100  # From an endpoint to its router
local_cable: 100     # Between routers of one rack: copper
global_cable: 400    # Between racks: fibre, with its optics
