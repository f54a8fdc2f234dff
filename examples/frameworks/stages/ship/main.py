import os
import urllib.request

import functions_framework
from cloudevents.conversion import to_binary
from cloudevents.http import CloudEvent


@functions_framework.cloud_event
def ship(event):
    attributes = {"type": "shop.order.shipped", "source": "/shipping", "subject": event["subject"]}
    headers, body = to_binary(CloudEvent(attributes, {**event.data, "shipped": True}))
    urllib.request.urlopen(urllib.request.Request(os.environ["SINK"], body, headers)).close()
