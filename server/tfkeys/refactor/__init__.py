"""Findings to edits. A rewrite only proposes; nothing is offered until it has been analysed."""
