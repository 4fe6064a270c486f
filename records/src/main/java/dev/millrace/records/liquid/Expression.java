package dev.millrace.records.liquid;

import org.jspecify.annotations.Nullable;

/** A parsed literal, variable, condition or chain of filters. */
interface Expression {
    @Nullable
    Object evaluate(Context context);
}
