package dev.millrace.records.xlsx;

import dev.millrace.api.config.Spelling;
import dev.millrace.api.load.SeekableStream;
import dev.millrace.api.page.BadDataException;
import dev.millrace.records.files.Expansion;
import dev.millrace.records.files.NamedStream;
import dev.millrace.records.files.SeekableCopy;
import dev.millrace.records.files.ZipReader;
import dev.millrace.storage.codec.Codec;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.poi.UnsupportedFileFormatException;
import org.apache.poi.ooxml.POIXMLTypeLoader;
import org.apache.poi.openxml4j.exceptions.OpenXML4JException;
import org.apache.poi.openxml4j.opc.OPCPackage;
import org.apache.poi.openxml4j.opc.PackagePart;
import org.apache.poi.openxml4j.opc.PackageRelationshipTypes;
import org.apache.poi.ss.usermodel.BuiltinFormats;
import org.apache.poi.xssf.eventusermodel.XSSFReader;
import org.apache.poi.xssf.model.StylesTable;
import org.apache.poi.xssf.usermodel.XSSFRelation;
import org.apache.xmlbeans.XmlException;
import org.jspecify.annotations.Nullable;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.CTSheet;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.CTWorkbook;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.STSheetState;
import org.openxmlformats.schemas.spreadsheetml.x2006.main.WorkbookDocument;

/** An open xlsx file. It holds the styles and the shared texts in memory, and none of the rows. */
public final class Workbook implements Closeable {
    private final String name;
    private final ZipReader zip;
    private final XSSFReader reader;
    private final List<CTSheet> sheets = new ArrayList<>();
    private final boolean is1904;
    private final List<NumberStyle> styles = new ArrayList<>();
    private final List<String> sharedTexts = new ArrayList<>();

    private Workbook(ZipReader zip, String name) throws IOException {
        this.name = name;
        this.zip = zip;
        try {
            OPCPackage parts = OPCPackage.open(new WorkbookParts(zip, name));
            PackagePart main = mainPart(parts);
            reader = new XSSFReader(parts);
            CTWorkbook book;
            try (InputStream in = main.getInputStream()) {
                book = WorkbookDocument.Factory.parse(in, POIXMLTypeLoader.DEFAULT_XML_OPTIONS)
                        .getWorkbook();
            }
            is1904 = book.isSetWorkbookPr() && book.getWorkbookPr().getDate1904();
            for (CTSheet sheet : book.getSheets().getSheetList()) {
                // Charts and macros have tabs too.
                if (main.getRelationship(sheet.getId()).getRelationshipType().endsWith("/worksheet")) {
                    sheets.add(sheet);
                }
            }
            readStyles(reader.getStylesTable());
            for (PackagePart texts : parts.getPartsByContentType(XSSFRelation.SHARED_STRINGS.getContentType())) {
                readSharedTexts(texts);
            }
        } catch (OpenXML4JException | XmlException | UnsupportedFileFormatException e) {
            throw new IOException("it is damaged, or is not an xlsx workbook", e);
        }
    }

    /** Opens a workbook. A stream that cannot seek is first copied to a temporary file. */
    public static Workbook open(InputStream in, String name, Expansion limit) throws IOException {
        SeekableStream file = SeekableCopy.of(in);
        try {
            byte[] head = file.readNBytes(Spreadsheets.HEAD);
            if (Spreadsheets.refusal(head).isPresent() || !Codec.detect(head).equals(Optional.of(Codec.ZIP))) {
                throw new BadDataException(name + " "
                        + Spreadsheets.refusal(head).orElse("is not an xlsx workbook, whatever its name says"));
            }
            ZipReader zip = new ZipReader(file, name);
            limit.check(name, zip.length(), (long)
                    zip.entries().stream().mapToDouble(ZipArchiveEntry::getSize).sum());
            return NamedStream.blame(name, () -> new Workbook(zip, name));
        } catch (IOException | RuntimeException e) {
            file.close();
            throw e;
        }
    }

    private PackagePart mainPart(OPCPackage parts) throws BadDataException {
        List<PackagePart> main = parts.getPartsByRelationshipType(PackageRelationshipTypes.CORE_DOCUMENT);
        if (main.isEmpty() || !main.get(0).getContentType().matches(".*(spreadsheetml|ms-excel).*\\+xml")) {
            throw new BadDataException(name
                    + " is a binary or a Strict workbook, or another kind of document; save it as an ordinary .xlsx");
        }
        return main.get(0);
    }

    private void readStyles(@Nullable StylesTable table) {
        for (int i = 0; table != null && i < table.getNumCellStyles(); i++) {
            short id = (short) table.getCellXfAt(i).getNumFmtId();
            String own = table.getNumberFormatAt(id);
            styles.add(NumberStyle.of(id, own != null ? own : BuiltinFormats.getBuiltinFormat(id)));
        }
    }

    private void readSharedTexts(PackagePart part) throws IOException {
        try (InputStream in = part.getInputStream()) {
            XmlCursor xml = new XmlCursor(in);
            while (xml.nextElement()) {
                if (xml.isAt("si")) {
                    sharedTexts.add(xml.richText());
                }
            }
            in.transferTo(OutputStream.nullOutputStream()); // The checksum is verified at the end.
        }
    }

    String sharedText(int index) {
        return sharedTexts.get(index);
    }

    SheetCell number(String stored, int style) {
        return (style < styles.size() ? styles.get(style) : NumberStyle.PLAIN).cell(stored, is1904);
    }

    /** Returns the names of the sheets that have cells, either the visible ones or the hidden ones. */
    public List<String> filledSheets(boolean visible) throws IOException {
        List<String> names = new ArrayList<>();
        for (CTSheet sheet : sheets) {
            if (STSheetState.VISIBLE.equals(sheet.getState()) == visible) {
                try (SheetReader rows = open(sheet)) {
                    if (rows.next() != null) {
                        names.add(sheet.getName());
                    }
                }
            }
        }
        return names;
    }

    /** Opens the sheet of this name. A number that is no sheet's name gives the position, counted from 1. */
    public SheetReader sheet(String wanted) throws IOException {
        for (CTSheet sheet : sheets) {
            if (sheet.getName().equalsIgnoreCase(wanted)) {
                return open(sheet);
            }
        }
        if (wanted.matches("[1-9]\\d{0,2}") && Integer.parseInt(wanted) <= sheets.size()) {
            return open(sheets.get(Integer.parseInt(wanted) - 1));
        }
        List<String> names = sheets.stream().map(CTSheet::getName).toList();
        throw new BadDataException(name + " has no sheet named " + wanted + ". It has " + String.join(", ", names)
                + Spelling.hint(wanted, names));
    }

    private SheetReader open(CTSheet sheet) throws IOException {
        return NamedStream.blame(name, () -> {
            try {
                return new SheetReader(this, name + "[" + sheet.getName() + "]", reader.getSheet(sheet.getId()));
            } catch (OpenXML4JException e) {
                throw new IOException("the sheet " + sheet.getName() + " is missing", e);
            }
        });
    }

    @Override
    public void close() throws IOException {
        zip.close();
    }
}
