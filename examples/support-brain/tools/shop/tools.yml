name: Shop
description: Reads orders and refunds them, through the shop's API.
tools:
  - get-order.yml
  - issue-refund.yml
