from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from api.bodies import Shape, Text
from api.execution.view import ExecutionView
from engine.runs.callbacks import callback_secret


class CallbackSecretShape(Shape):
    secret = Text(help_text="In the format of Standard Webhooks.")


class CallbackSecretView(ExecutionView):
    @extend_schema(summary="Read the secret that signs callbacks", responses=CallbackSecretShape)
    def get(self, request: Request) -> Response:
        secret = callback_secret(actor=self.actor)
        return Response({"secret": secret}, headers={"Cache-Control": "no-store"})


urlpatterns = [path("callback-secret", CallbackSecretView.as_view())]
