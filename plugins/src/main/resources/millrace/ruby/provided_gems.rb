# Makes RubyGems and Bundler pass over Embulk itself and the plugins that are built in.
require 'rubygems'
require 'bundler'

module Millrace
  module ProvidedGems
    NAME = /\Aembulk(-(input-(postgresql|mysql|command)|output-(postgresql|mysql|command|kafka)|parser-jsonl|
            formatter-(fast_)?jsonl|filter-(column|row|typecast|eval)))?\z/x

    module Gemfile
      def gem(name, *options)
        super unless name.to_s.match?(NAME)
      end
    end

    module Specification
      def dependencies
        super.tap { |all| all.reject! { |dependency| dependency.name.match?(NAME) } unless all.frozen? }
      end
    end

    Bundler::Dsl.prepend(Gemfile)
    Gem::Specification.prepend(Specification)
  end
end
