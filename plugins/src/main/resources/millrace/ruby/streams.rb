module Millrace
  # What a plugin's add is given.
  class Page
    include Enumerable
    attr_reader :schema

    def initialize(page, schema)
      @page = page
      @schema = schema
    end

    def each
      return to_enum unless block_given?

      types = @schema.types
      @page.size.times { |index| yield Values.row(@page, index, types) }
    end
  end

  class PageBuilder
    def initialize(sink, schema)
      @sink = sink
      @types = schema.types
    end

    def add(row)
      raise Embulk::DataError, "a row has #{row.size} values, and there are #{@types.size} columns" if row.size > @types.size

      @sink.add(Array.new(@types.size) { |at| Values.cell(row[at], @types[at]) }.to_java)
    end

    # The loader knows by itself when a task has ended.
    def flush = nil
    def finish = nil
    def close = nil
  end

  # What a parser's run is given: one file, which is also this object.
  class FileInput
    include Enumerable
    PIECE = 32 * 1024

    def initialize(stream)
      @stream = stream
    end

    def next_file
      return nil if @begun

      @begun = true
      self
    end

    def each
      @begun = true
      while (piece = read(PIECE))
        yield piece
      end
    end

    def read(length = nil, buffer = nil)
      bytes = String.from_java_bytes(length ? @stream.readNBytes(length) : @stream.readAllBytes)
      bytes = buffer.replace(bytes) if buffer
      bytes unless length&.positive? && bytes.empty?
    end

    def close = nil
  end

  # Where a formatter writes. All the files of a task go into one part.
  class FileOutput
    def initialize(stream)
      @stream = stream
    end

    def next_file = self

    def write(text)
      @stream.write(text.to_s.to_java_bytes)
      text.to_s.bytesize
    end
    alias add write

    def <<(text) = tap { write(text) }
    def flush = nil
    def finish = nil
    def close = nil
  end
end
