"""The routes: pages, the JSON API, exports and the websocket."""
