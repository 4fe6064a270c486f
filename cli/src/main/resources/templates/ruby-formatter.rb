module Embulk
  module Formatter
    class @CLASS@ < FormatterPlugin
      Plugin.register_formatter('@NAME@', self)

      def self.transaction(config, _schema)
        yield({ 'separator' => config.param('separator', :string, default: ' | ') })
      end

      def init
        @file = file_output.next_file
      end

      def add(page)
        page.each { |record| @file.write("#{record.join(task['separator'])}\n") }
      end

      def finish
        file_output.finish
      end

      # Runs last. Release here what init opened.
      def close
      end
    end
  end
end
