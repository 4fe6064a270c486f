module Millrace
  # Converts between Java's values and Ruby's.
  module Values
    Pages = Java::DevMillraceApiPage
    TYPES = Pages::ColumnType.values.to_h { |type| [type.to_s.to_sym, type] }.freeze
    LONG = (-(2**63)...(2**63)).freeze

    module_function

    def plain(value)
      case value
      when java.util.Map then value.each_with_object({}) { |(key, item), hash| hash[key] = plain(item) }
      when java.util.List then value.map { |item| plain(item) }
      when java.math.BigDecimal then value.scale.zero? ? value.to_s.to_i : exact(value.to_s)
      else value
      end
    end

    def exact(digits)
      require 'bigdecimal'
      BigDecimal(digits)
    end

    def data_source(value)
      Embulk::DataSource.new.merge!(plain(value))
    end

    # What a plugin returns where a hash is wanted, as plain Java values.
    def report(value)
      Java::DevMillraceRecordsJson::Json.parse(json(value.is_a?(Hash) ? value : {}))
    end

    def json(value)
      JSON.generate(digits(value))
    end

    # JSON would put a BigDecimal in quotes.
    Digits = Struct.new(:text) do
      def to_json(*) = text
    end

    def digits(value)
      case value
      when Hash then value.transform_values { |item| digits(item) }
      when Array then value.map { |item| digits(item) }
      when Numeric then value.class.name == 'BigDecimal' ? Digits.new(value.to_s('F')) : value
      else value
      end
    end

    def schema(fields)
      Embulk::Schema.new(fields.each_with_index.map do |field, index|
        Embulk::Column.new(index, field.name, field.type.to_s.to_sym, field.format.or_else(nil))
      end)
    end

    def fields(columns)
      columns.map do |column|
        type = TYPES.fetch(column.type.to_s.to_sym) { raise Embulk::ConfigError, "column #{column.name} has the unknown type #{column.type}" }
        Pages::Field.new(column.name.to_s, type, java.util.Optional.of_nullable(column.format))
      end
    end

    def row(page, index, types)
      values = page.values(index).to_a
      types.each_with_index do |type, at|
        next if (value = values[at]).nil?

        case type
        when :timestamp then values[at] = Time.at(value.epoch_second, value.nano, :nsec).utc
        when :json then values[at] = plain(Java::DevMillraceRecordsJson::Json.parse(value))
        end
      end
      values
    end

    # A value that Java can convert to a column's type.
    def cell(value, type)
      return nil if value.nil?
      return json(value) if type == :json

      case value
      when Integer then LONG.cover?(value) ? value : value.to_s
      when String then text(value)
      when true, false then value
      when Time then java.time.Instant.of_epoch_second(value.to_i, value.nsec)
      when Numeric then number(value, type)
      when Hash, Array then json(value)
      else value.respond_to?(:to_time) && type == :timestamp ? cell(moment(value), type) : text(value.to_s)
      end
    end

    def number(value, type)
      return cell(value.round, type) if type == :long

      type == :string && value.class.name == 'BigDecimal' ? value.to_s('F') : value.to_f
    end

    # A Date has no zone, and the machine's plays no part.
    def moment(value)
      value.instance_of?(Date) ? Time.utc(value.year, value.month, value.day) : value.to_time
    end

    def text(value)
      utf8 = value.encoding == Encoding::BINARY ? value.dup.force_encoding(Encoding::UTF_8) : value.encode(Encoding::UTF_8)
      raise Embulk::DataError, "#{value[0, 80].inspect} is not UTF-8" unless utf8.valid_encoding?

      utf8
    end
  end
end
