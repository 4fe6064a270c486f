module Embulk
  module Filter
    class @CLASS@ < FilterPlugin
      Plugin.register_filter('@NAME@', self)

      # Reads the config, and says which columns come out.
      def self.transaction(config, in_schema)
        task = { 'option1' => config.param('option1', :integer, default: 1) }
        added = [Column.new(nil, 'example', :string), Column.new(nil, 'column', :long), Column.new(nil, 'value', :double)]
        yield(task, in_schema + added)
      end

      # Runs once for each task, before the first page.
      def init
        @option1 = task['option1']
      end

      def add(page)
        page.each { |record| page_builder.add(record + ['example', @option1, 1.0]) }
      end

      def finish
        page_builder.finish
      end

      # Runs last. Release here what init opened.
      def close
      end
    end
  end
end
