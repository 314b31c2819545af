"""Runs on a router: echo requests to each ADDRESS/DSCP, round after round until standard input closes.

Prints how many were sent and how many were answered.
"""

import itertools
import select
import socket
import struct
import sys

SO_RCVBUFFORCE = 33
channel = socket.socket(socket.AF_INET, socket.SOCK_RAW, socket.IPPROTO_ICMP)
channel.setsockopt(socket.SOL_SOCKET, SO_RCVBUFFORCE, 8 << 20)
sent = answered = 0


def collect(patience):
    global answered
    while answered < sent and select.select([channel], [], [], patience)[0]:
        answered += channel.recv(100)[20] == 0


print("sending", flush=True)
for target in itertools.cycle(sys.argv[1:]):
    address, dscp = target.split("/")
    channel.setsockopt(socket.IPPROTO_IP, socket.IP_TOS, int(dscp) << 2)
    channel.sendto(struct.pack("!BBHI", 8, 0, 0xF7FF, 0), (address, 0))
    sent += 1
    collect(0)
    if sent % 5 == 0 and select.select([sys.stdin], [], [], 0.005)[0]:
        break
collect(5)
print(sent, answered)
