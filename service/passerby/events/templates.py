"""An event as each kind of receiver wants it: a content type and a body."""

import json
from typing import Literal
from xml.etree import ElementTree

from passerby.events.log import Event

Template = Literal["json", "milestone", "nx"]
SOURCE = "Passerby"


def _description(event: Event) -> str:
    who = event.name or (event.person_id and f"person {event.person_id}")
    parts = [who, event.score is not None and f"score {event.score:.2f}", event.detail, event.thumbnail]
    return ", ".join(str(part) for part in parts if part)


def _milestone(event: Event) -> bytes:
    """XProtect's analytics event. `Message` must be the name of one defined there; `Source` is the camera's GUID."""
    root = ElementTree.Element("AnalyticsEvent", xmlns="urn:milestone-systems")
    header = ElementTree.SubElement(root, "EventHeader")
    fields = {"ID": event.id, "Timestamp": event.time.isoformat(), "Type": SOURCE, "Message": event.type.value}
    for tag, text in fields.items():
        ElementTree.SubElement(header, tag).text = text
    ElementTree.SubElement(ElementTree.SubElement(header, "Source"), "Name").text = (
        event.camera_external_id or event.camera
    )
    ElementTree.SubElement(root, "Description").text = _description(event)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)


def _nx(event: Event) -> bytes:
    """Nx Witness's generic event, for /api/createEvent."""
    body = {"timestamp": str(round(1000 * event.time.timestamp())), "source": SOURCE, "caption": event.type.value}
    cameras = [event.camera_external_id] if event.camera_external_id else []
    return json.dumps({**body, "description": _description(event), "metadata": {"cameraRefs": cameras}}).encode()


def render(template: Template, event: Event) -> tuple[str, bytes]:
    if template == "milestone":
        return "text/xml; charset=utf-8", _milestone(event)
    return "application/json", _nx(event) if template == "nx" else event.model_dump_json().encode()
