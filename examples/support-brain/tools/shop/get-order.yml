name: get_order
version: 1
description: Looks up an order's status, total and delivery date.
api:
  method: GET
  connector: shop
  path: /orders
parameters:
  - name: order_number
    description: The number on the customer's confirmation email, such as 10482.
    required: true
response-markdown: |
  Order {{result.number}} is {{result.status}}. Total: £{{result.total}}.
  {{#if result.delivered_on}}
  Delivered on {{result.delivered_on}}.
  {{/if}}
error-markdown: |
  The order could not be read: {{result.error}}
  Check the number with the customer. Do not guess its status.
