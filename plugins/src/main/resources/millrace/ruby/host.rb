# The Ruby half of dev.millrace.plugins.ruby.RubyHost.
require 'java'
require 'json'
require 'time'

autoload :Gem, 'rubygems'

module Millrace
  RubyHost = Java::DevMillracePluginsRuby::RubyHost
  ROOT = 'uri:classloader:/millrace/ruby'.freeze

  %w[values errors embulk_api streams transaction script].each { |file| require "#{ROOT}/#{file}.rb" }

  class Host
    include RubyHost

    def initialize
      $stdout.sync = $stderr.sync = true
      $LOAD_PATH.unshift(*ENV['MILLRACE_LOAD_PATH'].split(File::PATH_SEPARATOR))
    end

    def begin(category, name, config, input, tasks, preview)
      Errors.guard(config.origin) do
        Embulk::Exec.preview ||= preview
        Transaction.new(plugin(category, name), category, config.origin, Values.schema(input)).start(read(config), tasks)
      end
    end

    def join(category, name, config, input, task_json, columns)
      Errors.guard(config.origin) do
        Errors.hide_secrets(config)
        Transaction.new(plugin(category, name), category, config.origin, Values.schema(input)).yielded(task_json, columns)
      end
    end

    def guess(category, name, config, sample)
      Errors.guard(config.origin) do
        found = plugin(category, name)
        Values.report(sample ? found.new.guess(read(config), String.from_java_bytes(sample)) : found.guess(read(config)))
      end
    end

    def compile(expressions, input, origin)
      Errors.guard(origin, SyntaxError) { Script.new(expressions.to_a, Values.schema(input)) }
    end

    private

    def read(config)
      Errors.hide_secrets(config)
      Values.data_source(config.plain)
    end

    def plugin(category, name)
      set_up_gems
      require "embulk/#{category}/#{name}"
      Embulk::Plugin.find(category, name)
    end

    def set_up_gems
      return if @gems_ready

      require "#{ROOT}/provided_gems.rb"
      require 'bundler/setup' if ENV['BUNDLE_GEMFILE']
      # Plugins require parts of Embulk, all of which are loaded here already.
      Kernel.module_eval do
        alias_method :require_beyond_embulk, :require
        def require(feature)
          feature.to_s.match?(Millrace::PROVIDED_FEATURE) ? false : require_beyond_embulk(feature)
        end
        private :require, :require_beyond_embulk
      end
      @gems_ready = true
    end
  end

  PROVIDED_FEATURE = %r{\Aembulk(/(\w+_plugin|plugin|column|schema|data_source|error|page|page_builder|version|logger))?(\.rb)?\z}
end
