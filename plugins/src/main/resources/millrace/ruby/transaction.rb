module Millrace
  # A plugin's transaction wraps the whole run in a yield. It gets a thread, which waits there while the loader works.
  class Transaction
    include RubyHost::Transaction

    class RunFailed < StandardError; end

    def initialize(plugin, category, origin, input)
      @origin = origin
      @plugin = plugin
      @category = category
      @input = input
      @outcome = Queue.new
    end

    def start(config, tasks)
      values_of_yield = Queue.new
      @thread = Thread.new do
        Thread.current.report_on_exception = false
        @plugin.transaction(config, *arguments(tasks)) do |*values|
          values_of_yield << values
          @outcome.pop || raise(RunFailed, 'the run has failed')
        end
      ensure
        values_of_yield.close
      end
      task, columns, count = values_of_yield.pop || fail_without_yield
      @count = @category == 'output' ? tasks : count.to_i
      yielded(Values.json(task || {}), Values.fields(columns || @input))
    end

    # Takes what the plugin has yielded, here or in the coordinator of a cluster.
    def yielded(task_json, fields)
      @task_json = task_json
      @fields = fields
      @schema = Values.schema(fields)
      self
    end

    def columns = @fields
    def task_count = @count
    attr_reader :task_json

    def open(index, rows, out)
      Errors.guard(@origin) do
        builder = rows && PageBuilder.new(rows, @schema)
        own =
          case @category
          when 'input' then [@schema, index, builder]
          when 'parser' then [@schema, builder]
          when 'filter' then [@input, @schema, builder]
          when 'formatter' then [@input, FileOutput.new(out)]
          else [@input, index]
          end
        Instance.new(@plugin.new(task, *own), @input, @origin)
      end
    end

    def commit(reports)
      Errors.guard do
        reports = reports.map { |report| Values.data_source(report) }
        @outcome << reports
        diff = @thread.value
        @plugin.cleanup(task, @schema, @count, reports) if @plugin.respond_to?(:cleanup)
        Values.report(diff)
      end
    end

    def close
      @outcome.close
      @thread&.join
    rescue Exception # The run has its own failure to report.
      nil
    end

    private

    def arguments(tasks)
      { 'filter' => [@input], 'formatter' => [@input], 'output' => [@input, tasks] }.fetch(@category, [])
    end

    def fail_without_yield
      @thread.join
      raise Embulk::PluginLoadError, "#{@plugin}.transaction returned without a yield"
    end

    # Each instance gets its own copy, as it would after a journey as JSON.
    def task = Embulk::DataSource.new.merge!(JSON.parse(@task_json))
  end

  class Instance
    include RubyHost::Instance

    def initialize(plugin, input, origin)
      @origin = origin
      @plugin = plugin
      @input = input
    end

    def read(file)
      Errors.guard(@origin) { Values.report(file ? @plugin.run(FileInput.new(file)) : @plugin.run) }
    end

    def add(page)
      Errors.guard(@origin) { @plugin.add(Page.new(page, @input)) }
    end

    def finish
      Errors.guard do
        @plugin.finish
        report = @plugin.commit if @plugin.respond_to?(:commit)
        @finished = true
        @plugin.close
        Values.report(report)
      end
    end

    def abandon
      Errors.guard do
        next if @finished

        @plugin.abort
        @plugin.close
      end
    end
  end
end
