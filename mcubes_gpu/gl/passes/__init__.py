"""Passes: functions that the GPU runs for each index, by compute shader or transform feedback."""
