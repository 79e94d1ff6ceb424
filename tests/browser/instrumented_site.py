"""The site, with a script at the top of each page that records errors and downloads.

WebKit's WebDriver offers neither a console log nor preload scripts.
"""

from fastapi import Response

from passo.web.site import create_app

RECORDER_SCRIPT = """
top.scriptErrors ??= [];
addEventListener("error", (event) => top.scriptErrors.push(event.message ?? `Load failed: ${event.target.src}`), true);
addEventListener("unhandledrejection", ({ reason }) => top.scriptErrors.push(String(reason)));
addEventListener("securitypolicyviolation", (event) => top.scriptErrors.push(`Blocked: ${event.blockedURI}`));

const blobs = new Map();
const createObjectURL = URL.createObjectURL;
URL.createObjectURL = (blob) => {
  const url = createObjectURL(blob);
  blobs.set(url, blob);
  return url;
};
HTMLAnchorElement.prototype.click = function () {
  const reader = new FileReader();
  reader.onload = () => { window.downloadDataUrl = reader.result; };
  reader.readAsDataURL(blobs.get(this.href));
};
"""


def create_instrumented_app():
    app = create_app()
    app.add_route("/recorder.js", lambda _: Response(RECORDER_SCRIPT, media_type="text/javascript"))

    @app.middleware("http")
    async def insert_recorder(request, call_next):
        # Request an uncompressed body, so that it can be edited.
        request.scope["headers"] = [
            (name, value) for name, value in request.scope["headers"] if name != b"accept-encoding"
        ]
        response = await call_next(request)
        if not response.headers.get("content-type", "").startswith("text/html"):
            return response
        body = b"".join([chunk async for chunk in response.body_iterator])
        headers = {name: value for name, value in response.headers.items() if name != "content-length"}
        body = body.replace(b"<head>", b'<head><script src="/recorder.js"></script>', 1)
        return Response(body, response.status_code, headers)

    return app
