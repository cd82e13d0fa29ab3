"""Corrects the places where the pygls library departs from the Language Server Protocol."""

from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInvalidRequest, JsonRpcServerNotInitialized
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        method = getattr(message, "method", None)
        refusal = self._refusal(method) if method else None
        if refusal is None:
            super().handle_message(message)
        elif hasattr(message, "id"):
            self._send_response(message.id, error=refusal.to_response_error())

    def _refusal(self, method: str) -> JsonRpcException | None:
        """Return the error for a message that arrives before `initialize` or after `shutdown`, or None if it is
        allowed.

        pygls would run the handler in the first case, and leave the request waiting for ever in the second.
        """
        if method == types.EXIT:
            return None
        if self._shutdown:
            return JsonRpcInvalidRequest("the server is shutting down")
        if self._workspace is None and method != types.INITIALIZE:
            return JsonRpcServerNotInitialized()
        return None

    def forget_finished(self) -> None:
        """Delete the finished futures that pygls keeps for notifications, which would otherwise fill memory
        over a long day.
        """
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]
