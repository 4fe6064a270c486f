module Embulk
  module Input
    class @CLASS@ < InputPlugin
      Plugin.register_input('@NAME@', self)

      # Reads the config, and says which columns and how many tasks there are.
      def self.transaction(config, &control)
        task = { 'option1' => config.param('option1', :integer, default: 1) }
        columns = [Column.new(0, 'example', :string), Column.new(1, 'column', :long), Column.new(2, 'value', :double)]
        resume(task, columns, 1, &control)
      end

      # What this returns is added to the config of the next run with -c.
      def self.resume(task, columns, count)
        yield(task, columns, count)
        {}
      end

      # Runs once for each task, before run.
      def init
        @option1 = task['option1']
      end

      def run
        page_builder.add(['example', @option1, 0.1])
        page_builder.finish
        {}
      end
    end
  end
end
