package org.embulk.spi;

import java.util.Objects;

/** A range of a byte array. Buffers are not pooled, so releasing one does nothing. */
public final class BufferImpl extends Buffer {
    private final byte[] array;
    private final int end;
    private int offset;
    private int filled;

    public BufferImpl(byte[] array, int offset, int capacity) {
        Objects.checkFromIndexSize(offset, capacity, array.length);
        this.array = array;
        this.offset = offset;
        filled = offset;
        end = offset + capacity;
    }

    @Override
    @SuppressWarnings("deprecation") // Plugins still call it.
    public byte[] array() {
        return array;
    }

    @Override
    public int offset() {
        return offset;
    }

    @Override
    public Buffer offset(int newOffset) {
        offset = newOffset;
        return this;
    }

    @Override
    public int limit() {
        return filled - offset;
    }

    @Override
    public Buffer limit(int limit) {
        Objects.checkFromIndexSize(offset, limit, end);
        filled = offset + limit;
        return this;
    }

    @Override
    public int capacity() {
        return end - offset;
    }

    @Override
    public void setBytes(int index, byte[] source, int sourceIndex, int length) {
        System.arraycopy(source, sourceIndex, array, offset + index, length);
    }

    @Override
    public void setBytes(int index, Buffer source, int sourceIndex, int length) {
        source.getBytes(sourceIndex, array, offset + index, length);
    }

    @Override
    public void getBytes(int index, byte[] target, int targetIndex, int length) {
        System.arraycopy(array, offset + index, target, targetIndex, length);
    }

    @Override
    public void getBytes(int index, Buffer target, int targetIndex, int length) {
        target.setBytes(targetIndex, array, offset + index, length);
    }

    @Override
    public void release() {}
}
