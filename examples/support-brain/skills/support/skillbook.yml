name: Customer support
code: SUP
prefix: SUP
version: 1
description: How we answer customers.
categories:
  - name: Conversations
    description: Tone and structure of replies, and when to hand over to a person.
    index: 100
    skills:
      - SUP101-writing-a-reply.md
      - SUP102-handing-over.md
  - name: Orders
    description: Deliveries, returns and refunds.
    index: 200
    skills:
      - SUP201-refunds.md
      - SUP202-late-deliveries.md
