package dev.ferry.api;

/**
 * A UNION's value where the function declares no sealed interface for it.
 *
 * @param tag the index of the member, from zero
 * @param value the member's value, which may be {@code null}
 */
public record Variant(int tag, Object value) {}
