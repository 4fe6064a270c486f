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

      def add(page)
        page.each { |record| page_builder.add(record + ['example', task['option1'], 1.0]) }
      end

      def finish
        page_builder.finish
      end
    end
  end
end
