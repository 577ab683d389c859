"""Prints each pair of shapes the first time that they touch, once in either order."""

import signal

from gz.msgs11.contacts_pb2 import Contacts
from gz.transport14 import Node

seen = set()


def report(message):
    for contact in message.contact:
        pair = contact.collision1.name, contact.collision2.name
        if pair not in seen:
            seen.add(pair)
            print('{0} {1}\n{1} {0}\n'.format(*pair), end='', flush=True)


node = Node()
assert node.subscribe(Contacts, '/contacts', report)
signal.pause()
