package dev.millrace.records.xlsx;

import java.io.IOException;
import java.io.InputStream;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.apache.poi.util.XMLHelper;
import org.apache.poi.xssf.usermodel.XSSFRichTextString;
import org.jspecify.annotations.Nullable;

/** Moves forward through the elements of one part of a workbook. */
final class XmlCursor {
    /** A cell holds 32,767 characters at most, but not every program that writes one checks that. */
    private static final int MAX_TEXT = 4 << 20;

    private final XMLStreamReader xml;

    XmlCursor(InputStream in) throws IOException {
        try {
            // This factory resolves neither DTDs nor external entities.
            xml = XMLHelper.newXMLInputFactory().createXMLStreamReader(in);
        } catch (XMLStreamException e) {
            throw new IOException(e);
        }
    }

    private int advance() throws IOException {
        try {
            return xml.hasNext() ? xml.next() : XMLStreamConstants.END_DOCUMENT;
        } catch (XMLStreamException e) {
            throw new IOException("it is damaged", e);
        }
    }

    /** Moves to the start of the next element, and returns false at the end of the document. */
    boolean nextElement() throws IOException {
        return nextElementIn("");
    }

    /** Moves to the start of the next element, at any depth, and returns false at the end of the named one. */
    boolean nextElementIn(String parent) throws IOException {
        for (int event = advance(); event != XMLStreamConstants.END_DOCUMENT; event = advance()) {
            if (xml.isStartElement() || (xml.isEndElement() && isAt(parent))) {
                return xml.isStartElement();
            }
        }
        return false;
    }

    boolean isAt(String element) {
        return xml.getLocalName().equals(element);
    }

    @Nullable
    String attribute(String name) {
        return xml.getAttributeValue(null, name);
    }

    /** Reads the text of the current element. A control character in it is stored as in {@code _x000D_}. */
    String text() throws IOException {
        StringBuilder text = new StringBuilder();
        while (advance() != XMLStreamConstants.END_ELEMENT) {
            if (xml.isCharacters() || xml.getEventType() == XMLStreamConstants.CDATA) {
                append(text, xml.getText());
            }
        }
        return text.indexOf("_x") < 0 ? text.toString() : new XSSFRichTextString(text.toString()).getString();
    }

    /** Reads the runs of the current element as one text, without the phonetic guides that Japanese Excel adds. */
    String richText() throws IOException {
        String element = xml.getLocalName();
        StringBuilder text = new StringBuilder();
        while (nextElementIn(element)) {
            if (isAt("rPh")) {
                while (nextElementIn("rPh")) {
                    text();
                }
            } else if (isAt("t")) {
                append(text, text());
            }
        }
        return text.toString();
    }

    private static void append(StringBuilder text, String more) throws IOException {
        if (text.append(more).length() > MAX_TEXT) {
            throw new IOException("a cell has more than " + MAX_TEXT + " characters");
        }
    }
}
