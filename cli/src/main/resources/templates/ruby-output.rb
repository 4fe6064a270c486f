module Embulk
  module Output
    class @CLASS@ < OutputPlugin
      Plugin.register_output('@NAME@', self)

      # The yield runs all tasks. It gives their reports, or raises if one fails.
      def self.transaction(config, _schema, _count)
        reports = yield({ 'prefix' => config.param('prefix', :string, default: '') })
        { 'rows' => reports.sum { |report| report['rows'] } }
      end

      def init
        @rows = 0
      end

      def add(page)
        page.each do |record|
          puts task['prefix'] + schema.names.zip(record).to_h.to_json
          @rows += 1
        end
      end

      def commit
        { 'rows' => @rows }
      end

      # Runs last. Release here what init opened.
      def close
      end
    end
  end
end
