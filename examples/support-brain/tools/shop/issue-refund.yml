name: issue_refund
version: 1
description: >-
  Refunds all or part of an order to the card that paid for it. A person reviews each refund
  before it is made.

# The run waits here until someone approves these exact arguments.
requires-approval: true

# The shop honours Idempotency-Key, so a call that a crash cut short can be sent again.
idempotent: true

api:
  method: POST
  connector: shop
  path: /refunds
parameters:
  - name: order_number
    description: The order to refund.
    required: true
  - name: amount
    description: In pounds, and no more than the order's total.
    type: decimal
    required: true
  - name: reason
    description: One sentence for the approver, naming the rule that allows this refund.
    required: true
