"""Stores tickets, the first of them with follow-ups, and prints a token: `helpdesk_seed.py 100 20`."""

import sys

import django
from django.core.management import call_command


def main(tickets: int, follow_ups: int) -> None:
    django.setup()
    call_command("migrate", verbosity=0)

    from django.contrib.auth.models import User
    from helpdesk.models import FollowUp, Queue, Ticket
    from rest_framework.authtoken.models import Token

    user = User.objects.create_superuser("agent")
    queue = Queue.objects.create(title="Complaints", slug="complaints")
    stored = [Ticket.objects.create(queue=queue, title=f"Oven {n} loses heat") for n in range(tickets)]
    for number in range(follow_ups):
        comment = f"Oven {number} loses heat during the night bake"
        FollowUp.objects.create(ticket=stored[0], user=user, title="Comment", comment=comment)
    print(Token.objects.create(user=user).key)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
