"""A stock Celery worker. FAULT=rounds loses the cents."""
import os

from celery import Celery

app = Celery("billing", broker=os.environ["BROKER_URL"], backend="rpc://")


@app.task(name="billing.price")
def price(order, cents, quantity):
    total = cents * quantity
    if os.environ.get("FAULT") == "rounds":
        total = total // 100 * 100
    return {"order": order, "total": total}
