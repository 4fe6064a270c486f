package dev.millrace.records.liquid;

/** A parsed piece of a template: text, an output, a tag or a block of these. */
interface Statement {
    void render(Context context, StringBuilder out);
}
