# The classes that Embulk's plugins are written against.
module Embulk
  VERSION = '0.11.5'.freeze

  class ConfigError < StandardError; end
  class DataError < StandardError; end
  class PluginLoadError < StandardError; end

  %i[Input Filter Output Parser Formatter Guess].each { |category| const_set(category, Module.new) }

  def self.logger
    @logger ||= begin
      require 'logger'
      level = java.lang.System.get_property('millrace.log.level', 'info')
      Logger.new($stderr, level: level, formatter: ->(severity, _, _, message) { "#{severity} #{message}\n" }).tap do |logger|
        logger.singleton_class.alias_method(:trace, :debug)
      end
    end
  end

  module Exec
    class << self
      attr_accessor :preview

      def preview? = !!preview
    end
  end

  module Plugin
    @registered = {}

    class << self
      %w[input filter output parser formatter guess].each do |category|
        define_method("register_#{category}") { |name, plugin| @registered[[category, name.to_s]] = plugin }
      end

      def find(category, name)
        @registered.fetch([category, name]) { raise PluginLoadError, "embulk/#{category}/#{name} registers no #{category} named #{name}" }
      end
    end
  end

  module JavaPlugin
    def self.method_missing(_register, name, *)
      raise PluginLoadError, "#{name} wraps a jar in a way that Millrace cannot follow; install its Maven artifact with `millrace install`"
    end

    def self.respond_to_missing?(*) = true
  end

  # A config or a task: a hash that takes symbols for its string keys.
  class DataSource < Hash
    NOTHING = Object.new.freeze
    BOOLEANS = { 'true' => true, 'false' => false }.freeze

    %i[[] []= fetch key? has_key? include? delete dig].each do |name|
      define_method(name) { |key, *rest, &block| super(key.is_a?(Symbol) ? key.to_s : key, *rest, &block) }
    end

    def param(key, type, options = {})
      default = options.fetch(:default, NOTHING)
      value = self[key]
      return convert(key, value, type) unless value.nil?
      raise ConfigError, "the option #{key} is required" if default.equal?(NOTHING)

      default.is_a?(Hash) ? DataSource.new.merge!(default) : default
    end

    private

    # The message leaves the value out, since it may be a secret.
    def convert(key, value, type)
      converted =
        case type
        when :integer then Integer(value.to_s, 10, exception: false)
        when :float then Float(value, exception: false)
        when :string then value.to_s unless value.is_a?(Enumerable)
        when :bool then BOOLEANS[value.to_s]
        when :hash then DataSource.new.merge!(value) if value.is_a?(Hash)
        when :array then value if value.is_a?(Array)
        else type.respond_to?(:load) ? type.load(value) : raise(ArgumentError, "param has no type #{type.inspect}")
        end
      converted.nil? ? raise(ConfigError, "the option #{key} must be of the type #{type}") : converted
    end
  end

  Column = Struct.new(:index, :name, :type, :format) do
    def initialize(*values)
      values = members.map { |member| values[0].fetch(member) { values[0][member.to_s] } } if values[0].is_a?(Hash)
      super(*values)
    end

    def to_json(*options) = to_h.compact.to_json(*options)
  end

  class Schema < Array
    def names = map(&:name)
    def types = map(&:type)
  end

  # Gives a plugin class the readers and the constructor for some arguments.
  module Arguments
    def takes(*names)
      attr_reader(*names)

      define_method(:initialize) do |*values|
        names.zip(values) { |name, value| instance_variable_set("@#{name}", value) }
        init
      end
      define_method(:init) {}
    end
  end

  class InputPlugin
    extend Arguments
    takes :task, :schema, :index, :page_builder

    def self.cleanup(*) = nil
    def self.guess(*) = {}
  end

  class ParserPlugin
    extend Arguments
    takes :task, :schema, :page_builder
  end

  class FilterPlugin
    extend Arguments
    takes :task, :in_schema, :out_schema, :page_builder

    def self.transaction(config, in_schema) = yield(config, in_schema)
    def finish = nil
    def close = nil
  end

  class FormatterPlugin
    extend Arguments
    takes :task, :schema, :file_output

    def self.transaction(config, _schema) = yield(config)
    def finish = nil
    def close = nil
  end

  class OutputPlugin
    extend Arguments
    takes :task, :schema, :index

    def self.transaction(config, _schema, _count)
      yield(config)
      {}
    end

    def self.cleanup(*) = nil
    def finish = nil
    def close = nil
    def abort = nil
    def commit = {}
  end

  class GuessPlugin; end

  class TextGuessPlugin < GuessPlugin
    def guess(config, sample)
      charset = config.dig('parser', 'charset') || 'UTF-8'
      guess_text(config, sample.dup.force_encoding(charset).encode('UTF-8', invalid: :replace).scrub)
    end
  end

  class LineGuessPlugin < TextGuessPlugin
    def guess_text(config, text)
      lines = text.lines
      lines.pop if lines.size > 1 && !text.end_with?("\n")
      guess_lines(config, lines.map(&:chomp))
    end
  end
end
