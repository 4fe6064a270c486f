package org.embulk.spi;

import java.util.List;
import org.embulk.spi.json.JsonValue;
import org.msgpack.value.ImmutableValue;

/**
 * One of Millrace's pages, as a plugin sees it. It passes between plugins and built-in components without a copy. Its
 * values can be reached only through a {@link PageReader}, since the layout of a page is not part of the SPI.
 */
@SuppressWarnings("deprecation")
public final class PageImpl extends Page {
    private final dev.millrace.api.page.Page rows;

    public PageImpl(dev.millrace.api.page.Page rows) {
        this.rows = rows;
    }

    /** The SPI calls this for a plugin that makes a page from raw bytes. */
    public PageImpl(Buffer raw) {
        throw noLayout();
    }

    public static dev.millrace.api.page.Page rowsOf(Page page) {
        if (page instanceof PageImpl own) {
            return own.rows;
        }
        throw noLayout();
    }

    private static UnsupportedOperationException noLayout() {
        return new UnsupportedOperationException(
                "it depends on the bytes of Embulk's pages, which Millrace does not have");
    }

    @Override
    public void release() {}

    @Override
    public Page setStringReferences(List<String> values) {
        throw noLayout();
    }

    @Override
    public Page setValueReferences(List<ImmutableValue> values) {
        throw noLayout();
    }

    @Override
    public List<String> getStringReferences() {
        throw noLayout();
    }

    @Override
    public List<ImmutableValue> getValueReferences() {
        throw noLayout();
    }

    @Override
    public String getStringReference(int index) {
        throw noLayout();
    }

    @Override
    public ImmutableValue getValueReference(int index) {
        throw noLayout();
    }

    @Override
    public JsonValue getJsonValueReference(int index) {
        throw noLayout();
    }

    @Override
    public Buffer buffer() {
        throw noLayout();
    }
}
