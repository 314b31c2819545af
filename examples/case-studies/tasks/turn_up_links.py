"""Turns up each link of a region that is not up yet, and puts its ends in service: REGION."""

import sys

from interlock import Network, f_optic_test, f_push, f_undrain

region = Network(sys.argv[1])
down = [link for link, status in region.get("LINK_STATUS").items() if status != "UP"]
if down:
    region.links.set("LINK_STATUS", {link: "UP" for link in down})
    ends = Network({end for link in down for end in (link.a_end, link.z_end)})
    ends.apply(f_push)
    ends.apply(f_optic_test)
    ends.apply(f_undrain)
