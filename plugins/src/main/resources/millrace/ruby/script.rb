module Millrace
  # The eval filter's code. Each expression becomes one method of a class, so it is compiled once.
  class Script
    include RubyHost::Script

    Step = Struct.new(:method_name, :source, :type, :uses_value)

    def initialize(expressions, input)
      @input = input
      @scope = Class.new
      @steps = expressions.each_with_index.map do |expression, at|
        @scope.class_eval("def column_#{at}(value, record); #{expression.code}\nend", expression.file, expression.line)
        Step.new(:"column_#{at}", expression.source, expression.type.to_s.to_sym, expression.code.match?(/\bvalue\b/))
      end
    end

    def for_task = Evaluator.new(@scope.new, @steps, @input)
  end

  class Evaluator
    include RubyHost::Evaluator

    def initialize(scope, steps, input)
      @scope = scope
      @steps = steps
      @names = input.names.map(&:freeze)
      @types = input.types
    end

    def evaluate(page, index)
      row = Values.row(page, index, @types)
      record = @names.zip(row).to_h
      @steps.map do |step|
        value = row[step.source].dup unless step.source.negative?
        Values.cell(run(step, value, record), step.type)
      rescue StandardError, ScriptError, SystemStackError, SystemExit => e
        RubyHost::Raised.new(Errors.describe(e))
      end.to_java
    end

    private

    # As in SQL, an operation on a null gives null. Methods that nil has, such as to_s and nil?, work as usual.
    def run(step, value, record)
      @scope.__send__(step.method_name, value, record)
    rescue NoMethodError => e
      raise unless value.nil? && step.uses_value && !step.source.negative? && called_on_nil?(e)
    end

    def called_on_nil?(error)
      error.receiver.nil?
    rescue ArgumentError # The code raised the error itself, without a receiver.
      false
    end
  end
end
