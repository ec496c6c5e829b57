"""The invented customer messages behind the sample runs."""

from typing import NamedTuple


class Ticket(NamedTuple):
    """`{order}` stands for an order number."""

    question: str
    order_status: str
    queue: str
    good_reply: str
    poor_reply: str
    fault: str


TICKETS = (
    Ticket(
        "Where is order {order}? It was meant to be here on Tuesday.",
        "in transit, two working days late",
        "delivery, normal",
        "Order {order} is with the courier and is running two days late; I'm sorry about that. "
        "If it hasn't come by next Tuesday we will treat it as lost and refund you in full.",
        "Your order is on its way and should be with you soon.",
        "The reply gave no date, so the customer had to write again",
    ),
    Ticket(
        "Two of the mugs in {order} arrived cracked. Do I need to send them back?",
        "delivered yesterday",
        "returns, normal",
        "No, you needn't send them back. I've asked for the two mugs to be refunded, and the "
        "money will reach your card within five working days of its approval.",
        "Please post the mugs back to us and we will take a look.",
        "The reply asked for a return that the policy does not require",
    ),
    Ticket(
        "Can I return the engraved chopping board from {order}? It's the wrong size for us.",
        "delivered 12 days ago, personalised",
        "returns, normal",
        "I'm afraid not: personalised items can be refunded only if they are faulty. If anything "
        "is wrong with the board itself, send me a photo and I'll put it right.",
        "Of course! I'll arrange a full refund for you right away.",
        "The reply promised a refund that the returns policy rules out",
    ),
    Ticket(
        "I think I've been charged twice for {order}. Also, has it left yet?",
        "dispatched this morning, one payment taken and one hold",
        "payments, high",
        "You've been charged once; the second amount is a hold that your bank will release "
        "within three days. Order {order} left us this morning and is due on Friday.",
        "Order {order} was dispatched this morning.",
        "The customer asked two things and the reply answered one",
    ),
    Ticket(
        "If I switch {order} to express, will it come before Saturday?",
        "not yet dispatched, standard delivery",
        "delivery, high",
        "Yes. Order {order} leaves today, and express delivery takes one working day, so it "
        "would reach you tomorrow. Reply to confirm and I'll pass that on.",
        "Express is usually quicker, so it will probably be fine.",
        "The reply guessed at a delivery time that the blueprint states",
    ),
)
