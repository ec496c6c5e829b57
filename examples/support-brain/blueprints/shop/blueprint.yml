# Every markdown file in this folder is an entry.
name: The shop
description: What is true of this shop, and what its support agent has learned.
scope: brain
categories:
  - name: Policies
    description: What the shop promises its customers.
  - name: Lessons
    description: Facts learned from graded conversations.
