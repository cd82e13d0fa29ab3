"""Where pygls departs from the specification."""

from typing import Any

from pygls.exceptions import JsonRpcInvalidRequest
from pygls.protocol import LanguageServerProtocol


class Protocol(LanguageServerProtocol):
    def handle_message(self, message: Any) -> None:
        # pygls drops a request that follows `shutdown`, and the editor would wait for ever.
        if self._shutdown and hasattr(message, "id") and hasattr(message, "method"):
            refusal = JsonRpcInvalidRequest("the server is shutting down")
            self._send_response(message.id, error=refusal.to_response_error())
        else:
            super().handle_message(message)

    def forget_finished(self) -> None:
        """pygls keeps a finished future for each notification, which would add up over a long day."""
        for key in [key for key, future in self._request_futures.items() if future.done()]:
            del self._request_futures[key]
