module Embulk
  module Parser
    class @CLASS@ < ParserPlugin
      Plugin.register_parser('@NAME@', self)

      # Reads the config, and says which columns there are.
      def self.transaction(config)
        yield({}, [Column.new(0, config.param('column', :string, default: 'line'), :string)])
      end

      def run(file_input)
        while (file = file_input.next_file)
          file.read.each_line(chomp: true) { |line| page_builder.add([line]) }
        end
        page_builder.finish
      end
    end
  end
end
