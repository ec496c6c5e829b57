"""What OpenTelemetry spans mean. Nothing here touches the database or the wire format."""
