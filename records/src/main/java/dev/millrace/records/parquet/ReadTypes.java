package dev.millrace.records.parquet;

import dev.millrace.api.page.ColumnType;
import dev.millrace.api.page.Field;
import dev.millrace.api.page.LogicalType.Date;
import dev.millrace.api.page.LogicalType.Decimal;
import dev.millrace.api.page.LogicalType.Float32;
import dev.millrace.api.page.LogicalType.Int32;
import dev.millrace.api.page.LogicalType.Time;
import dev.millrace.records.typed.Scalar;
import dev.millrace.records.typed.Scalar.Kind;
import dev.millrace.records.typed.TimeUnits;
import java.util.Objects;
import java.util.Optional;
import org.apache.parquet.format.LogicalType;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.TimeUnit;
import org.apache.parquet.format.Type;

/** Finds the type of a leaf from its annotations. Newer files have a logical type, and older ones only a converted type. */
final class ReadTypes {
    private static final int UNSIGNED_LONG_DIGITS = 20;
    private static final int UUID_BYTES = 16;

    /** A greater precision or scale is taken for damage, since printing such a number would take very long. */
    private static final int MAX_DECIMAL_DIGITS = 1000;

    private ReadTypes() {}

    /** Returns how a leaf is stored. Bytes of no stated meaning are binary, unless text is wanted. */
    static Scalar of(SchemaElement element, String name, boolean wantsText) {
        LogicalType logical = Objects.requireNonNullElseGet(element.getLogicalType(), LogicalType::new);
        String converted = String.valueOf(element.getConverted_type());
        if (logical.isSetDECIMAL()) {
            return decimal(
                    element,
                    name,
                    logical.getDECIMAL().getPrecision(),
                    logical.getDECIMAL().getScale());
        }
        if (converted.equals("DECIMAL")) {
            return decimal(element, name, element.getPrecision(), element.getScale());
        }
        return switch (element.getType()) {
            case BOOLEAN -> new Scalar(Kind.BOOLEAN, new Field(name, ColumnType.BOOLEAN));
            case FLOAT -> new Scalar(Kind.FLOAT, new Field(name, new Float32()));
            case DOUBLE -> new Scalar(Kind.DOUBLE, new Field(name, ColumnType.DOUBLE));
            case INT96 -> new Scalar(Kind.INT96, new Field(name, ColumnType.TIMESTAMP));
            case INT32, INT64 ->
                time(name, logical, converted).orElseGet(() -> integer(element, name, logical, converted));
            case BYTE_ARRAY, FIXED_LEN_BYTE_ARRAY -> bytes(element, name, logical, converted, wantsText);
        };
    }

    private static Scalar decimal(SchemaElement element, String name, int precision, int scale) {
        if (scale < 0 || scale > precision || precision > MAX_DECIMAL_DIGITS) {
            throw new IllegalArgumentException("its column " + name + " is a decimal with a wrong precision or scale");
        }
        boolean isNumber = element.getType() == Type.INT32 || element.getType() == Type.INT64;
        return new Scalar(isNumber ? Kind.DECIMAL : Kind.WIDE_DECIMAL, new Field(name, new Decimal(precision, scale)));
    }

    private static Optional<Scalar> time(String name, LogicalType logical, String converted) {
        TimeUnits oldUnit = converted.endsWith("MILLIS") ? TimeUnits.MILLIS : TimeUnits.MICROS;
        if (logical.isSetTIMESTAMP() || converted.startsWith("TIMESTAMP_")) {
            TimeUnits unit =
                    logical.isSetTIMESTAMP() ? unit(logical.getTIMESTAMP().getUnit()) : oldUnit;
            return Optional.of(Scalar.timestamp(
                    name,
                    unit,
                    logical.isSetTIMESTAMP() && !logical.getTIMESTAMP().isIsAdjustedToUTC()));
        }
        if (logical.isSetTIME() || converted.startsWith("TIME_")) {
            TimeUnits unit = logical.isSetTIME() ? unit(logical.getTIME().getUnit()) : oldUnit;
            return Optional.of(new Scalar(Kind.TIME, new Field(name, new Time(unit.precision())), unit));
        }
        return logical.isSetDATE() || converted.equals("DATE")
                ? Optional.of(new Scalar(Kind.DATE, new Field(name, new Date(null))))
                : Optional.empty();
    }

    private static TimeUnits unit(TimeUnit unit) {
        return unit.isSetMILLIS() ? TimeUnits.MILLIS : unit.isSetMICROS() ? TimeUnits.MICROS : TimeUnits.NANOS;
    }

    private static Scalar integer(SchemaElement element, String name, LogicalType logical, String converted) {
        boolean needsEveryBit = logical.isSetINTEGER()
                ? !logical.getINTEGER().isIsSigned() && logical.getINTEGER().getBitWidth() >= Integer.SIZE
                : converted.matches("UINT_(32|64)");
        if (element.getType() == Type.INT32) {
            return needsEveryBit
                    ? new Scalar(Kind.UNSIGNED_INT, new Field(name, ColumnType.LONG))
                    : new Scalar(Kind.INT, new Field(name, new Int32()));
        }
        return needsEveryBit
                ? new Scalar(Kind.UNSIGNED_LONG, new Field(name, new Decimal(UNSIGNED_LONG_DIGITS, 0)))
                : new Scalar(Kind.LONG, new Field(name, ColumnType.LONG));
    }

    private static Scalar bytes(
            SchemaElement element, String name, LogicalType logical, String converted, boolean wantsText) {
        if (logical.isSetJSON() || converted.equals("JSON")) {
            return new Scalar(Kind.JSON, new Field(name, ColumnType.JSON));
        }
        if (logical.isSetUUID() && element.getType_length() == UUID_BYTES) {
            return new Scalar(Kind.UUID, new Field(name, ColumnType.STRING));
        }
        if (logical.isSetFLOAT16() && element.getType_length() == Short.BYTES) {
            return new Scalar(Kind.HALF_FLOAT, new Field(name, new Float32()));
        }
        return Scalar.bytes(
                name, wantsText || logical.isSetSTRING() || logical.isSetENUM() || converted.matches("UTF8|ENUM"));
    }
}
