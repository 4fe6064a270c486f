module Millrace
  module Errors
    Config = Java::DevMillraceApiConfig

    @secrets = []

    # Runs users' code, and turns whatever it raises into one line that names its place.
    # With the origin of a config, the given kind of error is a mistake in that config.
    def self.guard(origin = nil, mistake = Embulk::ConfigError)
      yield
    rescue java.io.IOException, Config::ConfigException
      raise
    rescue Exception => e # A SyntaxError or a LoadError is no StandardError.
      raise origin && e.is_a?(mistake) ? Config::ConfigException.new(origin, describe(e)) : java.io.IOException.new(describe(e))
    end

    # Keeps the secrets of a plugin's config out of all later messages.
    def self.hide_secrets(config)
      @secrets |= Config::Secrets.valuesIn(config).flat_map { |secret| [secret, secret.inspect[1..-2]] }
    end

    def self.describe(error)
      text = Config::Secrets.hide(error.message.to_s.dup.force_encoding('UTF-8').scrub, @secrets).lines.first.to_s.chomp
      # Ruby shows the receiver of a missing method, and a plugin's holds its passwords.
      message = Config::Secrets.redact(text.sub(/ for (#<|\{|\[).*/, '').gsub(/[[:cntrl:]]/, '?'))
      return message if error.is_a?(SyntaxError)

      frame = error.backtrace&.find { |line| !line.match?(%r{\A(uri:classloader:|<|org/jruby|org\.jruby)|\.java:|META-INF/jruby}) }
      [frame&.sub(/:in .*/, ''), "#{message} (#{error.class})"].compact.join(': ')
    end
  end
end
