module Millrace
  module Errors
    Config = Java::DevMillraceApiConfig
    # A shorter secret would match ordinary words of a message.
    MIN_SECRET = 4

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
    def self.hide_secrets(value, secret = false)
      case value
      when Hash then value.each { |key, item| hide_secrets(item, secret || Config::Secrets.isSecretKey(key)) }
      when Array then value.each { |item| hide_secrets(item, secret) }
      when String, Integer then @secrets |= [value.to_s] if secret && value.to_s.size >= MIN_SECRET
      end
    end

    def self.describe(error)
      secrets = @secrets.flat_map { |secret| [secret, secret.inspect[1..-2]] }.sort_by { |secret| -secret.size }
      text = error.message.to_s.dup.force_encoding('UTF-8').scrub.gsub(Regexp.union(secrets), '***').lines.first.to_s.chomp
      # Ruby shows the receiver of a missing method, and a plugin's holds its passwords.
      message = Config::Secrets.redact(text.sub(/ for (#<|\{|\[).*/, '').gsub(/[[:cntrl:]]/, '?'))
      return message if error.is_a?(SyntaxError)

      frame = error.backtrace&.find { |line| !line.match?(%r{\A(uri:classloader:|<|org/jruby|org\.jruby)|\.java:|META-INF/jruby}) }
      [frame&.sub(/:in .*/, ''), "#{message} (#{error.class})"].compact.join(': ')
    end
  end
end
