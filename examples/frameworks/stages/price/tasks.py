import os

from celery import Celery

app = Celery("billing", broker=os.environ["BROKER_URL"], backend="rpc://")


@app.task(name="billing.price")
def price(order, cents, quantity):
    return {"order": order, "total": cents * quantity}
